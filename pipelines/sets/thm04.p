include('sets.ax').
fof(goal, conjecture, ![A,B,C]: (subset(meet(A,B),union(A,C)))).
