# This repository is a CyberBrain. BRAIN.md tells agents how to use it.
format: 1

# any: a person approves at a terminal, or with --yes. terminal: --yes is refused.
approval: any

# What may land without review: any of learned, document, dream, corrections, enrich
# and shared.
auto_approve: []
