from django import forms
from django.contrib.auth.forms import SetPasswordForm, UserCreationForm

from frweb.accounts import services
from frweb.accounts.models import User

USERNAME_HELP = "Letters, digits and @ . + - _"


class SetupForm(UserCreationForm):
    class Meta:
        model = User
        fields = ("username",)
        help_texts = {"username": USERNAME_HELP}
        widgets = {"username": forms.TextInput({"autocomplete": "username"})}


class NewUserForm(forms.ModelForm):
    class Meta:
        model = User
        fields = ("username", "is_superuser")
        labels = {"is_superuser": "Administrator"}
        help_texts = {"username": USERNAME_HELP, "is_superuser": ""}


class NameForm(forms.ModelForm):
    class Meta:
        model = User
        fields = ("full_name", "post")
        help_texts = {"post": "Such as “Senior facial examiner”"}
        widgets = {
            "full_name": forms.TextInput({"autocomplete": "name", "dir": "auto"}),
            "post": forms.TextInput({"autocomplete": "organization-title", "dir": "auto"}),
        }


class ChoosePasswordForm(SetPasswordForm):
    def save(self, commit: bool = True) -> User:
        password = self.cleaned_data["new_password1"]
        services.set_password(self.user, self.user, password, "Chose a password at a one-time link")
        return self.user
