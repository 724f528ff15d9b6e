"""The ideal continuous network (CHNN): its equation, the `ode` engine and the result that all continuous engines share."""
