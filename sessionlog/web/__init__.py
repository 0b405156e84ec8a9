"""The transcript server, the app window and export."""
