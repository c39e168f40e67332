"""Map the words that name an effect to a concept in the effects dictionary. `normaliser` is the way in."""
