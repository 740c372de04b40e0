-- unmoor's burst buffer plugin, for Slurm 22.05 and later. `unmoor job slurm` does the work.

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

--- Since 23.02 a task of an array may have no script file, and every hook gets the job's directives instead.
---@param script string
---@param job_info table?
---@return string
local function text_of(script, job_info)
  local file = io.open(script, "rb")
  if not file then
    return job_info and job_info.burst_buffer or error("cannot read " .. script)
  end
  local text = file:read("*a")
  file:close()
  return text
end

--- Slurm takes no capacity= without a pool. It is endless, since only unmoor knows each node's room.
---@return integer, string
function slurm_bb_pools()
  return slurm.SUCCESS, '{"pools": [{"id": "unmoor", "quantity": 4398046511104, "granularity": 1048576}]}'
end

---@type fun(script: string, uid: string?, gid: string?, job_info: table?): integer, string
function slurm_bb_job_process(script, _, _, job_info)
  return unmoor({ "process" }, text_of(script, job_info))
end

---@type fun(id: string, uid: string, gid: string, pool: string, size: string, script: string, job_info: table?): integer, string
function slurm_bb_setup(id, uid, _, _, _, script, job_info)
  return unmoor({ "setup", id, uid }, text_of(script, job_info))
end

---@type fun(id: string, script: string, path_file: string, uid: string?, gid: string?, job_info: table?): integer, string?
function slurm_bb_paths(id, script, path_file, _, _, job_info)
  local code, variables = unmoor({ "paths", id }, text_of(script, job_info))
  if code ~= slurm.SUCCESS then
    -- Slurm drops this hook's message.
    slurm.log_error("unmoor: job %s: %s", id, variables)
    return code, variables
  end
  os.execute("mkdir -p " .. quoted(path_file:match("^(.*)/")))
  local file = assert(io.open(path_file, "wb"))
  assert(file:write(variables))
  assert(file:close())
  return slurm.SUCCESS
end

---@type fun(id: string, script: string, hurry: string): integer, string
function slurm_bb_job_teardown(id, _, hurry)
  return unmoor({ hurry == "true" and "hurried-teardown" or "teardown", id })
end

---@type fun(...: string): integer, string
function slurm_bb_get_status(...)
  return unmoor({ "status" }, table.concat({ ... }, "\n"))
end

---@param hook string
---@return fun(id: string): integer, string
local function step(hook)
  return function(id)
    return unmoor({ hook, id })
  end
end

slurm_bb_data_in = step("data-in")
slurm_bb_pre_run = step("pre-run")
slurm_bb_post_run = step("post-run")
slurm_bb_data_out = step("data-out")

--- The hooks above return only when their work is done, so nothing is left to ask about.
---@return integer
local function done()
  return slurm.SUCCESS
end

slurm_bb_real_size = done
slurm_bb_test_data_in = done
slurm_bb_test_data_out = done
