"""The MDP, its policies, and numbers as users write them."""
