"""What tests share: servers, and ways to act as a user would."""
