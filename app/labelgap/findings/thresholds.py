"""Every hand-set number that decides what is counted and how it is ranked."""

# Telling copies from independent reports (copies.py)

# Strangers do write the same few words ("made me gain weight"), so a shorter text needs its date to match.
DISTINCTIVE_WORDS = 10
# In a thread, a whole line of this many words that comes again is a quotation.
QUOTED_LINE_WORDS = 5
# The share of their runs of words that two texts have in common when one is a copy of the other.
NEAR_COPY_OVERLAP = 0.7

# One writer who tells a story twice on one day (writers.py)

STORY_WORDS, STORIES_A_DAY = 20, 50
# A rare word is no everyday one, and is in at most this share of the drug's other documents.
RARE_SHARE = 0.05
# The two texts share this many rare words, which are this share of all that they have.
RARE_WORDS, RARE_OVERLAP = 4, 0.35

# What becomes a finding (sorting.py)

# A finding whose reports are all doubtful needs one report for every so many documents read, since the more
# there are, the more often the reader slips on the same few words in two of them.
DOCUMENTS_PER_CHANCE = 100
# With this many reports, a new effect is ranked however many documents there are.
BEYOND_CHANCE = 4
# A labelled indication is taken for the treated illness when writers name it as that this many times as
# often as they blame it on the drug: if the label also lists it as a reaction, and otherwise.
ILLNESS_IF_LISTED, ILLNESS_OTHERWISE = 2, 0.5
# A result from fewer independent documents is called too little to tell.
FEW_DOCUMENTS = 20

# A background serves for a kind of document when it has this many reports of that kind, and this many drugs
# with a fair number each (background.py)

BROAD_REPORTS, BROAD_DRUGS, BROAD_REPORTS_A_DRUG = 1_000, 40, 10

# The weight of one report, and a finding's score (ranking.py)

HEARSAY_WEIGHT = 0.4
ONSET_BONUS = 0.25
DECHALLENGE_BONUS = 0.5
RECHALLENGE_BONUS = 1.0
# A passage with this confidence, and no doubt about its words, is shown before the others, and even
# as an effect's only report. Less will do for the only report of a serious effect.
CLEAR, CLEAR_IF_SERIOUS = 0.85, 0.7
VERY_CLEAR = 0.95
# An only report is more often a slip than not when so many name its effect without blaming the drug.
OUTNUMBERED, OUTNUMBERED_IF_SERIOUS = 2, 4

# These four were fitted on the back-test, and rounded.
REPORTS_POWER = 0.75
CLASS_POWER = 0.65
SERIOUS_FACTOR = 2.5
OWN_WORDS_FACTOR = 0.5

# A score grows with this power of the shrunken ratio to other drugs, from a quarter to eightfold.
IC_POWER, IC_BELOW, IC_ABOVE = 0.25, 2.0, 3.0
# The readers take about this share of other complaints for side effects. So many are taken off a finding's
# reports, down to a share that always stays.
SLIP_SHARE, KEPT_SHARE = 0.15, 0.25
RELATED_FACTOR, RELATED_MOST = 0.6, 8.0
BONUS_PER_FURTHER_KIND = 0.25
# A FAERS signal adds up to this share to a score, in full when the lower end of its IC is FAERS_IC_REACH.
# Its absence takes nothing away, since most effects are never reported to the FDA.
FAERS_BONUS = 0.5
FAERS_IC_REACH = 2.0

# FAERS signals (faers.py)

# A signal has at least this many reports, and an IC whose 95% interval lies above zero.
SIGNAL_REPORTS = 3
SERIOUS_SIGNAL_FACTOR = 1.5
# openFDA mixes the indications of all the drugs in a report, so only one in this share of reports counts.
OPENFDA_INDICATION_SHARE = 0.05
# Ratios against fewer imported cases come with a warning. A quarter has about 400,000.
SMALL_BACKGROUND = 10_000
