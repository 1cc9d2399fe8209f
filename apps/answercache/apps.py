from django.apps import AppConfig


class AnswerCacheConfig(AppConfig):
    name = "apps.answercache"
