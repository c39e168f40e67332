"""What people decide about findings, and how they follow and share them."""
