# Each design, and the patterns that show it in a title or in a sentence about the paper's own work. Each line is a
# pattern that starts at a word, and case does not count. The first design that fits is the paper's, so one that
# mentions others, as a review does its trials, comes before them.
Protocol: |
  (?:study|trial) protocol(?:$|\W*$| (?:for|of) (?:an?|the)\b)|protocol (?:for|of) (?:an?|the) (?:[\w-]+,? ){0,6}(?:trial|study|review)
  (?<=: )(?:a )?protocol\W*$|rationale,? (?:and )?(?:study )?design|design,? and rationale|statistical analysis plan
  we will (?:enrol|recruit|randomi|search)|will be (?:enrolled|recruited|randomi[sz]ed|randomly)
Systematic review: |
  meta-?analys[ie]s|systematic(?:ally)? (?:literature )?(?:review|search)|scoping review
  (?:medline|embase|pubmed|cochrane)\b.{0,150}\bsearched|search(?:ed|es)\b.{0,80}\b(?:medline|embase|pubmed|cochrane)
Review: |
  (?:this|present|current) (?:\w+ )?(?:review|overview|commentary|editorial|perspective)\b|(?<=: )an? (?:\w+ )?(?:review|overview)\W*$
  (?:we|article|paper|here) (?:\w+ )?(?:review|reviews|summari[sz]es?)\b(?! (?:of|board))
Animal study: |
  (?:mice|rats|zebrafish|drosophila|macaques|monkeys|rabbits|piglets|hamsters|c\. elegans)\b
  (?:mouse|murine|rat|animal|porcine|canine) models?
Randomised trial: |
  (?<!non-)(?<!non )(?<!mendelian )(?<!quasi-)randomi[sz]ed,?[- ](?:[\w/-]+,? ){0,7}(?:trial|study|comparison|experiment|design)\b
  (?:we|were|was) (?:\w+ )?randomi[sz]ed|randomi[sz]ed (?:\S+ ){0,3}(?:to|into|in a)\b
  randomly (?:assigned|allocated|divided|received)|(?:assigned|allocated) (?:randomly|at random)
Cohort study: |
  cohort (?:study|analysis)|(?:prospective|retrospective|population-based|birth|longitudinal),? (?:[\w-]+,? ){0,2}cohort\b
  (?:longitudinal|prospective observational) (?:[\w-]+,? )?study|(?:nested )?case[-–]cohort
Case-control study: case[-–]control (?:study|analysis|design)
Cross-sectional study: cross[- ]sectional,? (?:[\w-]+,? ){0,2}(?:study|survey|analysis|design)
Clinical trial: |
  open[- ]label|single[- ]arm|phase (?:[1-4]|i{1,3}v?)[ab]?(?:/\w+)?,? (?:[\w-]+,? ){0,4}(?:trial|study)\b
  (?:double|single)[- ]blind|placebo[- ]controlled|non-?randomi[sz]ed,? (?:[\w-]+,? ){0,3}(?:trial|study)\b
  (?:this|pilot|open|controlled|crossover|prospective|multicent(?:er|re)) (?:clinical |pilot )?trial\b
Modelling study: |
  (?:mathematical|markov|simulation|microsimulation|transmission|decision[- ]analytic|agent-based) model|modell?ing study
Qualitative study: qualitative (?:\w+ )?(?:study|interview|analysis)|(?:semi-structured|in-depth) interviews|focus groups
Case series: case (?:report|series)\b
Laboratory study: in vitro|cell lines?|cultured (?:\w+ )?cells|organoids?
