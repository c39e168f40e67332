"""One invented paper, as each literature database exports it."""

TITLE = "Atorvastatin-induced tinnitus: a case report"
DOI = "10.5555/ear.2021.7"
CASE = "A woman of 61 developed tinnitus after starting atorvastatin."
OUTCOME = "It stopped when the drug was withdrawn."
BODY = "Atorvastatin also caused hiccups in this patient."

MEDLINE = f"""
PMID- 71
OWN - NLM
VI  - 4
IP  - 2
DP  - 2021 Apr-Jun
TI  - Atorvastatin-induced tinnitus: a case
      report.
PG  - 10-12
LID - S0000 [pii]
LID - {DOI.upper()} [doi]
AB  - CASE: A woman of 61 developed tinnitus after starting
      atorvastatin. CLINICAL COURSE: {OUTCOME}
FAU - Placeholder, Ann
AU  - Placeholder A
AD  - Nowhere Hospital.
FAU - de Exemplo, Bo Cy
AU  - de Exemplo BC
PT  - Case Reports
TA  - Invent Ear Lett
JT  - Invented Ear Letters
MH  - *Atorvastatin/adverse effects/therapeutic use
MH  - Humans
MH  - Tinnitus/*chemically induced
"""
PUBMED_XML = f"""<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>71</PMID><Article>
<Journal><JournalIssue><Volume>4</Volume><Issue>2</Issue>
<PubDate><MedlineDate>2021 Apr-Jun</MedlineDate></PubDate></JournalIssue>
<Title>Invented Ear Letters</Title></Journal>
<ArticleTitle>{TITLE}.</ArticleTitle><Pagination><MedlinePgn>10-12</MedlinePgn></Pagination>
<ELocationID EIdType="doi">{DOI}</ELocationID>
<Abstract><AbstractText Label="CASE">{CASE}</AbstractText>
<AbstractText Label="CLINICAL COURSE">{OUTCOME}</AbstractText></Abstract>
<AuthorList><Author><LastName>Placeholder</LastName><Initials>A</Initials></Author>
<Author><LastName>de Exemplo</LastName><Initials>BC</Initials></Author></AuthorList>
<PublicationTypeList><PublicationType>Case Reports</PublicationType></PublicationTypeList></Article>
<MeshHeadingList><MeshHeading><DescriptorName>Atorvastatin</DescriptorName>
<QualifierName>adverse effects</QualifierName></MeshHeading>
<MeshHeading><DescriptorName>Humans</DescriptorName></MeshHeading>
<MeshHeading><DescriptorName>Tinnitus</DescriptorName><QualifierName>chemically induced</QualifierName>
</MeshHeading></MeshHeadingList></MedlineCitation></PubmedArticle></PubmedArticleSet>"""
PUBMED_ABSTRACTS = f"""1. Invented Ear Letters. 2021 Apr-Jun;4(2):10-12. doi: {DOI}. Epub 2021
Mar 2.

Atorvastatin-induced tinnitus: a case
report.

Placeholder A(1), de Exemplo BC(1)(2).

Author information:
(1)Nowhere Hospital.

Comment in
    Invented Ear Letters. 2022;5(1):1.

CASE: {CASE}
CLINICAL COURSE: {OUTCOME}

Copyright 2021 Nobody Press.

DOI: {DOI}
PMID: 71 [Indexed for MEDLINE]

Conflict of interest statement: None.
"""
PUBMED_CSV = f"""PMID,Title,Authors,Citation,First Author,Journal/Book,Publication Year,Create Date,DOI
71,{TITLE},"Placeholder A, de Exemplo BC.",Invent Ear Lett. 2021 Apr-Jun;4(2):10-12. Epub 2021 Mar 2.,\
Placeholder A,Invented Ear Letters,2021,2021/03/03,{DOI}
"""
EBSCO_CSV = f"""Article Title,Author,Journal Title,ISSN,Publication Date,Volume,Issue,First Page,DOI,Doctype,\
Abstract,PLink
"{TITLE}.","Placeholder, A; de Exemplo, BC","Invented Ear Letters",="00000019",="4/1/2021","4","2","10",\
"{DOI}","Article","{CASE} {OUTCOME} [ABSTRACT FROM AUTHOR] Copyright of Invented Ear Letters is the \
property of Nobody Press and may not be copied. (Copyright applies to all Abstracts.)","https://example.org/1"
"""
SCOPUS_CSV = f"""Authors,Title,Year,Source title,Volume,Issue,Page start,Page end,DOI,Abstract,PubMed ID
Placeholder A.; de Exemplo B.C.,{TITLE},2021,Invented Ear Letters,4,2,10,12,{DOI},{CASE},71.0
"""
OVID_RIS = f"""1.
TY  - JOUR
DB  - Ovid MEDLINE(R)
ID  - 71
T1  - {TITLE}.
A1  - Placeholder A
A1  - de Exemplo BC
Y1  - 2021//
N2  - {CASE}
KW  - *Atorvastatin/ae [Adverse Effects]
KW  - Humans
KW  - *Tinnitus/ci [Chemically Induced]
JF  - Invented Ear Letters
VL  - 4
IS  - 2
SP  - 10
PT  - Case Reports
DO  - https://dx.doi.org/{DOI}
ER  -
"""
ENDNOTE_RIS = f"""TY  - JOUR
AU  - Placeholder, A
AU  - de Exemplo, BC
TI  - {TITLE}
T2  - Invented Ear Letters
AB  - {CASE}
AN  - 71
DP  - NLM
DA  - Apr
PY  - 2021
VL  - 4
IS  - 2
SP  - 10-12
M3  - Case Reports
DO  - {DOI}
KW  - *Atorvastatin/adverse effects
Humans
Tinnitus/*chemically induced
ER  -
"""
JATS = f"""<!DOCTYPE article PUBLIC "-//NLM//DTD JATS//EN" "absent.dtd">
<article article-type="case-report"><front>
<journal-meta><journal-title-group><journal-title>Invented Ear Letters</journal-title></journal-title-group>
</journal-meta><article-meta>
<article-id pub-id-type="pmid">71</article-id><article-id pub-id-type="doi">{DOI}</article-id>
<title-group><article-title>Atorvastatin-induced <italic>tinnitus</italic>:
  a case report</article-title></title-group>
<contrib-group><contrib contrib-type="author"><name><surname>Placeholder</surname>
<given-names>Ann</given-names></name></contrib><contrib contrib-type="author"><name>
<surname>de Exemplo</surname><given-names>Bo C.</given-names></name></contrib>
<contrib contrib-type="editor"><name><surname>Dummy</surname></name></contrib></contrib-group>
<pub-date pub-type="epub"><month>3</month><year>2021</year></pub-date>
<pub-date pub-type="ppub"><month>04</month><year>2021</year></pub-date>
<volume>4</volume><issue>2</issue><fpage>10</fpage><lpage>12</lpage>
<abstract abstract-type="graphical"><p>A picture.</p></abstract>
<abstract><sec><title>Case</title><p>{CASE}</p></sec></abstract></article-meta></front>
<body><sec><title>Course</title><p>{BODY[:-1]} [<xref ref-type="bibr">1</xref>,
<xref ref-type="bibr">2</xref>].<table-wrap><table><tr><td>Gout</td></tr></table></table-wrap></p>
<p>It took 2&ndash;3 days.</p></sec></body>
<back><ref-list><ref><article-title>Rash from atorvastatin</article-title></ref></ref-list></back>
</article>"""

EXPORTS = {
    "pubmed.txt": MEDLINE,
    "pubmed.nbib": MEDLINE,
    "pubmed.xml": PUBMED_XML,
    "abstracts.txt": PUBMED_ABSTRACTS,
    "pubmed.csv": PUBMED_CSV,
    "cinahl.csv": EBSCO_CSV,
    "scopus.csv": SCOPUS_CSV,
    "ovid.ris": OVID_RIS,
    "endnote.txt": ENDNOTE_RIS,
    "article.nxml": JATS,
    "articles.xml": f"<pmc-articleset>{JATS.partition('>')[2].replace('&ndash;', '-')}</pmc-articleset>",
}


def saved_export(folder, name):
    (folder / name).write_text(EXPORTS[name], encoding="utf-8")
    return folder / name
