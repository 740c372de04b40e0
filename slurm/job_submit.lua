-- Checks a job's #DW lines, and adds the pool= that Slurm wants beside each capacity=.

local UNMOOR = os.getenv("UNMOOR") or "/usr/local/bin/unmoor"

---@param word string
---@return string
local function quoted(word)
  return "'" .. word:gsub("'", "'\\''") .. "'"
end

--- A user's text goes through a file, so that no shell sees it.
---@param words string[]
---@param text string?
---@return integer code
---@return string output
local function unmoor(words, text)
  local input = os.tmpname()
  local file = assert(io.open(input, "wb"))
  assert(file:write(text or ""))
  assert(file:close())
  local command = "exec <" .. quoted(input) .. " 2>&1; rm " .. quoted(input) .. "; " .. quoted(UNMOOR) .. " job slurm"
  for _, word in ipairs(words) do
    command = command .. " " .. quoted(word)
  end
  -- Lua 5.1 gives no exit status, so the shell prints it.
  local pipe = assert(io.popen(command .. "; printf '%4d' $?"))
  local output = pipe:read("*a") or ""
  pipe:close()
  if output:sub(-4) == "   0" then
    return slurm.SUCCESS, output:sub(1, -5)
  end
  return slurm.ERROR, (output:sub(1, -5):gsub("^error: ", ""):gsub("\n", " "):gsub(" $", ""))
end

---@param job table
---@return integer
function slurm_job_submit(job)
  for _, field in ipairs({ "script", "burst_buffer" }) do
    local text = job[field]
    if text and text:find("#[Dd][Ww]") then
      local code, output = unmoor({ "submit" }, text)
      if code ~= slurm.SUCCESS then
        slurm.log_user("unmoor: %s", output)
        return slurm.ERROR
      end
      job[field] = output
    end
  end
  return slurm.SUCCESS
end

---@return integer
function slurm_job_modify()
  return slurm.SUCCESS
end
