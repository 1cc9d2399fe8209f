"""Files that hold other files: mail with its attachments, and ZIP archives."""
