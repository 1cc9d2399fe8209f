from django.urls import path

from apps.chat.api import answers, cache, conversations, me

urlpatterns = [
    path("ask", answers.AskView.as_view()),
    path("offers/<uuid:id>/accept", answers.AcceptOfferView.as_view()),
    path("offers/<uuid:id>/decline", answers.DeclineOfferView.as_view()),
    path("answers/<uuid:id>", answers.AnswerView.as_view()),
    path("answers/<uuid:id>/feedback", answers.FeedbackView.as_view()),
    path("answers/<uuid:id>/trace", answers.TraceView.as_view()),
    path("cache/lookup", cache.CacheLookupView.as_view()),
    path("cache/entries", cache.CacheEntriesView.as_view()),
    path("conversations", conversations.ConversationListView.as_view()),
    path("conversations/<uuid:id>", conversations.ConversationView.as_view()),
    path("me", me.MeView.as_view()),
    path("me/password", me.PasswordView.as_view()),
    path("me/export", me.ExportView.as_view()),
]
