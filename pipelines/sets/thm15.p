include('sets.ax').
fof(goal, conjecture, ![A,B,C]: ((subset(A,C) & subset(B,C)) => subset(union(A,B),C))).
