"""What a model is told, how each mode has it write, and what we say without one."""
