"""Train the encoder that maps unfamiliar wordings to effects. `building.build` does it all."""
