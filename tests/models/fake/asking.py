from course_lib.models.fake import FakeChatModel


def ask(question, system="", history=(), schema=None, **options):
    """The reply's text, or with a schema the object."""
    model = FakeChatModel(**options)
    messages = [*([("system", system)] if system else []), *history, ("human", question)]
    return model.with_structured_output(schema).invoke(messages) if schema else model.invoke(messages).text
