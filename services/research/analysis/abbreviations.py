"""Abbreviations and spellings that a keyword search would not match by itself."""

import re

_PAIRS = """
    ADHD=attention deficit hyperactivity disorder; AI=artificial intelligence; AIDS=acquired immunodeficiency syndrome;
    ALS=amyotrophic lateral sclerosis; AMR=antimicrobial resistance; ASR=automatic speech recognition;
    BMD=bone mineral density; BMI=body mass index; CBT=cognitive behavioral therapy; CKD=chronic kidney disease;
    CNN=convolutional neural network; COPD=chronic obstructive pulmonary disease; CVD=cardiovascular disease;
    EEG=electroencephalography; EHR=electronic health record; GAN=generative adversarial network;
    GNN=graph neural network; GWAS=genome-wide association study; HIV=human immunodeficiency virus;
    HPV=human papillomavirus; IBD=inflammatory bowel disease; ICU=intensive care unit; IoT=internet of things;
    iPSC=induced pluripotent stem cell; LLM=large language model; miRNA=microRNA; ML=machine learning;
    MRI=magnetic resonance imaging; NLP=natural language processing; PTSD=post-traumatic stress disorder;
    RAG=retrieval-augmented generation; RCT=randomized controlled trial; RL=reinforcement learning;
    RLHF=reinforcement learning from human feedback; RNN=recurrent neural network; TB=tuberculosis;
    TBI=traumatic brain injury; aging=ageing; anemia=anaemia; behavior=behaviour; estrogen=oestrogen;
    leukemia=leukaemia; microbiome=microbiota; pediatric=paediatric; tumor=tumour; heart attack=myocardial infarction;
    high blood pressure=hypertension
"""
_BOTH_WAYS = [(a, b) for pair in _PAIRS.split(";") for a, b in [pair.strip().split("="), pair.strip().split("=")[::-1]]]
# "AIDS" is not "aids", so a form with capitals must have them.
_SWAPS = [(re.compile(rf"\b{a.replace('-', '[- ]')}s?\b", re.IGNORECASE * a.islower()), b) for a, b in _BOTH_WAYS]


def other_forms(text: str) -> list[str]:
    """Each has one term changed."""
    return [shape.sub(other, text) for shape, other in _SWAPS if shape.search(text)]
