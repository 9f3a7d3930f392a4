"""The table of agents: their names, folders, rule files and transcripts."""
