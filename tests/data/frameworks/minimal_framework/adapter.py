from course_utils.frameworks.base import FrameworkAdapter


class Adapter(FrameworkAdapter):
    requirements = ("openai",)
