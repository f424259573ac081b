def require_fitting_langgraph() -> None:
    pass
