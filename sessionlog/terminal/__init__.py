"""What is shown in a terminal: rows, the preview, the picker and the raw inspector."""
