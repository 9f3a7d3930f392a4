"""How our own text is marked in other tools' files, so that it is never learned back."""

BLOCK_BEGIN = "<!-- BEGIN cyberbrain -->"
BLOCK_END = "<!-- END cyberbrain -->"
# The tag around what a hook injects.
WRAPPER = "cyberbrain-memories"
# The last line of a prompt that we give to an agent as our model.
SENT_BY_US = "(This message is from CyberBrain. No person typed it.)"
