include('sets.ax').
fof(goal, conjecture, ![A,B,C]: ((subset(A,B) & disjoint(B,C)) => disjoint(A,C))).
