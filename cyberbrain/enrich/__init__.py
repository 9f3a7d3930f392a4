"""Has the owner's model propose triggers, cues and steps for the memories that lack them."""
