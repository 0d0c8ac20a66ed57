include('sets.ax').
fof(goal, conjecture, ![A,B]: (subset(meet(A,B),B))).
