"""Translates between what frameworks send and what one provider accepts. Message content is never changed."""
