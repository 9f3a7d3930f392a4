"""The write path: proposals, the inbox, decisions, policy and history."""
