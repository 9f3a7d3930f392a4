"""The write path: proposals, the inbox, decisions, policy, history and repair."""
