"""What people say about their own documents: read them, list them, or this one by name."""
