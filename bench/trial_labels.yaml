# The design and the size of 40 abstracts of SciFact, by their ids. They were drawn at random from those of under 2,100
# characters that have the word "trial". A language model labelled them before the code that reads them was written, and
# then wrote that code. Each list has the answers that count as right. An empty one means that no size is given.
"32766786": {design: [Randomised trial], size: [282]}
"12584053": {design: [Randomised trial], size: [731, 824]}
"26341063": {design: [Randomised trial, Cohort study], size: [6797, 5165]}
"37336085": {design: [Animal study], size: [30]}
"13843341": {design: [Randomised trial, Modelling study], size: [236]}
"1967410": {design: [Review], size: []}
"8447873": {design: [Systematic review], size: [56]}
"19182166": {design: [Randomised trial], size: [60]}
"17897801": {design: [Randomised trial, Clinical trial], size: [23]}
"13464392": {design: [Randomised trial], size: [37]}
"27166444": {design: [Randomised trial], size: [266]}
"32353339": {design: [Randomised trial, Clinical trial], size: [99]}
"9754833": {design: [Randomised trial], size: [283]}
"17691617": {design: [Randomised trial], size: [186]}
"11441172": {design: [Review], size: []}
"22446093": {design: [Systematic review], size: [22]}
"7150238": {design: [Randomised trial], size: []}
"19052713": {design: [Systematic review], size: [1419, 30]}
"5339554": {design: [Qualitative study], size: []}
"9110810": {design: [Randomised trial], size: [2913]}
"32423829": {design: [Randomised trial], size: [151538]}
"26045237": {design: [Clinical trial], size: [49]}
"3935126": {design: [Clinical trial], size: [111]}
"23073816": {design: [Randomised trial], size: [96]}
"8428837": {design: [Clinical trial], size: [39]}
"20422174": {design: [Randomised trial], size: [5060]}
"24494539": {design: [Randomised trial], size: [60]}
"22688699": {design: [Clinical trial, Case series], size: [200]}
"5431268": {design: [Randomised trial], size: [21]}
"9904546": {design: [Randomised trial], size: [149, 144]}
"28910120": {design: [Clinical trial], size: [19]}
"25298276": {design: [Review], size: []}
"3190689": {design: [Randomised trial], size: [116, 100]}
"24155601": {design: [Systematic review], size: [48, 635]}
"10072941": {design: [Systematic review], size: [1202, 5]}
"17682477": {design: [Clinical trial], size: [12]}
"20886584": {design: [Cohort study, Clinical trial], size: [888]}
"26000593": {design: [Systematic review], size: [11]}
"35301079": {design: [Randomised trial], size: [171]}
"14647747": {design: [Laboratory study], size: []}
