"""Text that is safe and tidy to show: cleaning, columns, wording and masking."""
