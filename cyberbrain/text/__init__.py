"""Text in English and Chinese: decoding, search terms, likeness and safe display."""
