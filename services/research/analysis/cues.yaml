# The words by which a sentence of an abstract shows its role. Each line is a pattern that starts at a word.
# Case does not count.

# It is about the paper's own work,
own_work: |
  we\b|our\b|here\b|this (?:[\w-]+,? ){0,4}(?:study|paper|work|article|review|trial|analysis)|was\b|were\b

# unless it is about someone else's.
others_work: |
  previous|prior (?:work|stud)|earlier stud|recent(?:ly)?\b|ha(?:s|ve) (?:\w+ )?been|existing|future|further\b

# It says that it reports a result.
result: |
  (?:we|here,? we|they) (?:\w+ )?(?:found|find|show|showed|demonstrat|observ|conclude|report|identif|reveal|discover)
  (?:results?|findings?|data|analys[ie]s|experiments?|stud(?:y|ies)|evidence|observations?) (?:[\w-]+ ){0,6}(?:show|suggest|indicat|demonstrat|reveal|support|confirm|establish|provide)
  we (?:\w+ )?(?:propose|present|introduce|develop|prove|derive)
  in (?:conclusion|summary)|taken together|collectively|outperform|achiev

# It claims something, whether it says so or not.
claim: |
  associated with|association|correlat|increas|decreas|reduc|improv|higher|lower|prevent|promot|inhibit|protect
  effective|no (?:\w+ )?(?:effect|difference|benefit)|significant|required for|essential|leads? to|results? in
  causes?\b|should|warranted|recommend|necessary|sufficient|predict

# It tells what was done or intended, and not what was found.
aim: |
  (?:we|this \w+|the (?:present )?(?:study|article|review)) (?:\w+ ){0,2}(?:aim|sought|investigat|examin|assess|evaluat|review|discuss|summari[sz]|describ|explor|tested|studied|measured|analy[sz]ed|conducted|performed|focus|hypothesi)
  (?:aim|purpose|objective|goal) (?:of|was|is)
  (?:is|are|will be) (?:\w+ )?(?:discussed|reviewed|presented|described|compared|studied|investigated|used to)|^to \w+
  there is (?:\w+ ){1,3}need|under ?way|better understanding

# It tells what is expected or planned.
hypothesis: |
  we (?:\w+ )?(?:hypothesi[sz]|postulat|expect|anticipat|speculat)|(?:our|the) hypothesis (?:is|was) that
  tested? the hypothesis|it (?:is|was|has been) hypothesi[sz]ed|we will\b|will be (?:\w+ )?(?:enrol|recruit|random|assess|measur)

# It says little, says it at second hand, or tells only what was built.
vague: |
  insights? into|sheds? (?:\w+ )?light|plays? (?:an? )?(?:\w+ )?role|implications for|understanding of|lines of evidence
  (?:recent|previous|several|many|a number of) (?:\w+ ){0,3}(?:studies|research|reports)|body of evidence|our (?:\w+ )?efforts
  we (?:developed|estimated|used)

# It calls for more research.
further_work: |
  (?:further|future|more|additional|larger|longer|prospective) (?:[\w-]+,? ){0,4}(?:research|stud(?:y|ies)|work|trials?|investigations?|evaluation|validation|data|evidence)\b.{0,80}\b(?:need|requir|warrant|should|necessary|will|must|could)
  (?:warrants?|deserves?|merits?|requires?|needs?|need for|calls? for|awaits?) (?:further|future|more|additional|confirmation)
  (?:research|studies|trials) (?:is|are) (?:\w+ )?(?:needed|required|warranted)
  should be (?:\w+ )?(?:investigated|explored|studied|tested|evaluated|confirmed)

# It says that something is not known.
open_question: |
  (?:remains?|is|are|still|largely) (?:\w+ )?(?:unclear|unknown|uncertain|controversial|elusive|unexplored|unresolved|inconclusive|inconsistent|conflicting|lacking|scarce|sparse|undefined)
  (?:poorly|incompletely) (?:understood|defined|characteri[sz]ed)
  not (?:\w+ ){0,2}(?:understood|known|clear|established)|little is known|remains? to be|(?:has|have) yet to be
  open (?:question|problem)|(?:few|no) (?:\w+ )?(?:studies|trials) have
  (?:insufficient|limited|little) (?:evidence|data)|lack of (?:evidence|data|studies)

# It points to what a result may lead to.
prospect: |
  (?:may|might|could) (?:\w+ ){0,3}(?:new|novel|promising|potential|useful|therapeutic) (?:[\w-]+ ){0,2}(?:target|strateg|approach|avenue|therap|treatment|tool|option)
  (?:opens?|paves?) (?:up )?(?:\w+ ){0,2}(?:way|avenue|possibilit)
  promising (?:\w+ )?(?:target|strateg|approach|avenue|direction)

# It admits a weakness.
limitation: |
  limitations? (?:of (?:this|our|the) (?:\w+ )?(?:study|work|analysis|review)|include|is|was|were|are)
  (?:was|were|is|are) limited by|small (?:sample|number of)
  underpowered|residual confounding|(?:risk of|publication|selection|recall) bias
  (?:cannot|could not) (?:be )?(?:exclude|rule|establish|determine)
  (?:may|might) not (?:be )?(?:generali[sz]|appl)|interpreted with caution
  (?:low|poor)[- ]quality (?:evidence|stud|trial)|(?<!no )(?:substantial|significant|considerable) heterogeneity

# A finding's direction.
no_effect: |
  no (?:[\w-]+ ){0,3}(?:effects?|associations?|differences?|benefits?|evidence|relation\w*|reduction|improvement|impact)
  not (?:\w+ ){0,2}(?:associated|related|reduce|improve|prevent|affect|effective|differ|increase|decrease|alter|support|lower|significant)
  fail(?:s|ed)? to|ineffective|unrelated to|neither|not (?:\w+ )?(?:superior|better|meet|reach|confer|result in)
  (?:was|were) (?:similar|comparable|unchanged) (?:in|between|across|among|to|with)|no better than|non-?significant

down: |
  reduc|decreas|lower|prevent|protect|inhibit|suppress|impair|attenuat|inverse

up: |
  increas|higher|improv|enhanc|promot|elevat|outperform|greater|rais|induc
