"""The ideal continuous network (CHNN): its equation, the `ode` engine and the result of every continuous engine."""
