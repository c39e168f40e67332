"""From a writer's words to an effect in the dictionary."""
