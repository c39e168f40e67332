"""Say whether a drug's labels list an effect, and why. Start at judge.py.

To fix a wrong verdict, run `labelgap check DRUG TERM --json`, read its `effects` and `reason`, and look here.
The .txt files are in labelgap_dictionaries, and most mistakes are fixed there, with no code.

The term was taken for the wrong effect                 effects/*.txt, then labelgap/reading/effects
The label has it in words that were not recognised      effects/*.txt, cues/label-words.txt
... in another order, or as in "muscle and joint pain"  ../statements/effects.py, shared_words.py
It was wrongly read as denied, an illness, a symptom    cues/label-context.txt, ../statements/context.py
A whole paragraph or list was, as animals or overdose   cues/label-context.txt, ../statements/sentences.py
An ordinary word or a background illness counted        cues/label-terms.txt, ../statements/reader.py
A table's headers or an incidence are wrong             ../formats/tables.py, ../statements/incidence.py
It was wrongly taken for what the drug treats           cues/label-terms.txt, ../statements/reader.py
A section is missing, or of the wrong kind              cues/label-headings.txt, ../formats/outline.py
The wrong labels were read, or called cut short         ../choice.py, ../formats/truncation.py
Two effects are wrongly related, or not                 the links in effects/*.txt, closeness.py, queries.py
The label was read right, but the status is wrong       rules.py, or matching.py for the wrong quote
The reason is badly worded                              reasons.py
A term was wrongly refused as not English               english.py
"""
