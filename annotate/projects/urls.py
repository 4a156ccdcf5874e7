from django.urls import path

from annotate.projects import guideline_views, views

urlpatterns = [
    path("settings/", views.settings, name="settings"),
    path("settings/archive/", views.archive, name="archive"),
    path("guideline/", guideline_views.guideline, name="guideline"),
    path("guideline/edit/", guideline_views.edit_guideline, name="edit_guideline"),
    path("categories/", guideline_views.category_list, name="categories"),
    path("categories/new/", guideline_views.edit_category, name="new_category"),
    path("categories/<int:category_id>/", guideline_views.edit_category, name="edit_category"),
    path("categories/<int:category_id>/arrange/", guideline_views.arrange_category, name="arrange_category"),
]
