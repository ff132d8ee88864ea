from pulsar import Function


class Picky(Function):
    def process(self, text, context):
        if not text:
            raise ValueError("It is empty")
        context.get_logger().info("Took %s", text)
        return text
