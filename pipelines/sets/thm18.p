include('sets.ax').
fof(goal, conjecture, ![A,B,C]: (subset(A,B) => subset(meet(A,C),meet(B,C)))).
