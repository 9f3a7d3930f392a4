"""What the scenarios teach. Each memory has a word of its own, by which it is counted."""

STANDING = "marmalade"
ROUTED = "periwinkle"
FOR_THE_TASK = "tamarind"
UNRELATED = "zeppelin"

PROMPT = "Please rotate the signing key"
TASK = "Rebuild the search index"

MEMORIES = (
    {"id": "standing", "summary": f"Sign each report with {STANDING}.", "always": True},
    {
        "id": "routed",
        "summary": f"To rotate the signing key, use the {ROUTED} account.",
        "triggers": ["rotate the signing key"],
    },
    {
        "id": "for-the-task",
        "summary": f"To rebuild the search index, first stop {FOR_THE_TASK}.",
        "triggers": ["rebuild the search index"],
    },
    {"id": "unrelated", "summary": f"Invoices go to the {UNRELATED} mailbox."},
)
