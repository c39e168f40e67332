"""Reference data from the FDA and the NLM: drug lists, FAERS, MedlinePlus and vocabularies."""
