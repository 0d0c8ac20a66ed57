include('sets.ax').
fof(goal, conjecture, ![A,B,C]: ((subset(A,B) & subset(B,C)) => subset(A,C))).
