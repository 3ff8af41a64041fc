"""General-purpose helpers. They are not part of the public interface."""
