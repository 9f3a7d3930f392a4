"""Jobs on a brain as a whole: making, checking, sharing from and moving it."""
