# The 4x3 world of Russell and Norvig. Try: exactmdp solve maze.yaml --discount 1 --free living
name: four-by-three
parameters:
  living: -0.04
  slip: {value: 0.2, min: 0, max: 1}
grid:
  rows:
    - ".  .  .  +1"
    - ".  #  .  -1"
    - "S  .  .  ."
  reward_on: leave
  slip_to: sides
  coordinates: "x,y"
  living: living
  slip: slip
  actions:
    - "up"
    - "down"
    - "right"
    - "left"
