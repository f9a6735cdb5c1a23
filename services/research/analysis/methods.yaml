# Each method's name, and the pattern that shows it in a sentence about the paper's own work. Case does not count.
Meta-analysis: meta-?analys[ie]s|pooled analysis
Systematic review: systematic(?:ally)? (?:literature )?review|scoping review
Narrative review: this (?:\w+ )?(?:review|overview)|(?:we|article|paper) (?:\w+ )?(?:reviews?|surveys?)\b
Randomised trial: randomi[sz]ed,? (?:[\w-]+,? ){0,5}(?:trial|study)\b|were (?:\w+ )?randomi[sz]ed|randomly (?:assigned|allocated)
Cohort study: cohort study|(?:prospective|retrospective|population-based|birth|longitudinal),? (?:[\w-]+,? ){0,2}(?:cohort|study)\b
Case-control study: case[-–]control (?:study|analysis|design)|matched controls
Cross-sectional study: cross-sectional (?:\w+ )?(?:study|survey|analysis|design)
Case study or series: case (?:report|series|study)\b
Mendelian randomisation: mendelian randomi[sz]ation
Genome-wide association: genome-wide association
Survey or questionnaire: questionnaires?|(?:online|national|postal|household) survey
Interviews or focus groups: (?:semi-structured|in-depth|qualitative) interviews|focus groups|thematic analysis
Field study: field (?:experiment|study|trial|survey)s?
Quasi-experiment: difference-in-differences?|regression discontinuity|instrumental variables?|natural experiment|interrupted time series
Cost-effectiveness analysis: cost-effectiveness (?:analysis|ratio|model)
Regression analysis: (?:logistic|linear|poisson|multivaria\w+|multiple) regression|mixed[- ](?:effects? )?models?
Survival analysis: cox (?:proportional|regression|model)|kaplan-meier|proportional[- ]hazards
Bayesian inference: bayesian
Simulation or mathematical model: simulations?\b|(?:mathematical|computational|markov|stochastic|agent-based|transmission) model|monte carlo
Formal proof: we prove (?:a|an|the|that) .{0,60}(?:theorem|bound|complete|hard|converge|optimal)|theoretical analysis
Animal study: \b(?:mice|rats|zebrafish|drosophila|macaques|c\. elegans)\b|(?:mouse|murine|rat|animal) models?
Cell culture: in vitro|cell lines?|cultured|organoids?
Gene knockout or knockdown: knock-?(?:out|down)|crispr|(?:si|sh)rna|deficient mice|conditional deletion
Sequencing or expression profiling: sequencing|rna-seq|microarrays?|(?:expression|transcriptional) profiling|metagenomic
PCR: \b(?:q|rt-)?pcr\b|polymerase chain reaction
Immunoassay or staining: \belisa\b|immunoassay|immunohistochem\w+|western blot|flow cytometry
Mass spectrometry: mass spectrometry|proteomic|metabolomic
Microscopy or crystallography: microscopy|crystal structure|cryo-em
Medical imaging: \bf?mri\b|magnetic resonance imaging|tomography|absorptiometry|\bde?xa\b|ultrasonography
Electrophysiology: \beeg\b|electroencephalogra\w+|patch[- ]clamp|event-related potentials?
Remote sensing: remote sensing|satellite (?:data|imagery)
Convolutional network: convolutional (?:neural )?network|\bcnns?\b
Recurrent network: recurrent neural|\b(?:lstm|gru|rnn)s?\b
Transformer or attention: \btransformers?\b|self-attention|attention (?:mechanism|module|network)|\bbert\b
Graph neural network: graph (?:neural|convolutional|attention) network
Large language model: large language models?|\bllms?\b|\bgpt-?\d
Reinforcement learning: reinforcement learning
Generative model: generative adversarial|diffusion models?|variational autoencoder
Classical machine learning: random forests?|support vector|gradient boost\w+|xgboost
Fine-tuning or transfer learning: fine-?tun\w+|transfer learning
Ablation study: ablation (?:stud|experiment)\w+
User study: user study|human evaluation
