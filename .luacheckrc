std = "lua51"
max_line_length = 130
read_globals = { "slurm" }
-- Slurm looks its hooks up by name.
ignore = { "111/slurm_.*" }
