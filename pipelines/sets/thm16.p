include('sets.ax').
fof(goal, conjecture, ![A,B,C]: ((subset(A,B) & subset(A,C)) => subset(A,meet(B,C)))).
