"""Edit distance, and spelling correctors."""
