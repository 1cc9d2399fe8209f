"""What one turn of a conversation says of itself and of the turns before it."""
