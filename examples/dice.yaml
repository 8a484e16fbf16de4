# The dice game of Stanford CS221.
name: dice
start: in
terminal: [end]
transitions:  # state, action, next state, probability, reward
  - [in, stay, in, 2/3, 4]
  - [in, stay, end, 1/3, 4]
  - [in, quit, end, 1, 10]
