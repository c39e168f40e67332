"""Reference data from the FDA and the NLM: drug lists, MedlinePlus and vocabularies."""
