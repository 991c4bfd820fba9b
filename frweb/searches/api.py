from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import generics, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer

from frweb.accounts import scopes
from frweb.accounts.authentication import user_of
from frweb.accounts.services import require_administrator
from frweb.cases.api import WithinCase
from frweb.cases.services import require_examiner
from frweb.core.api import valid
from frweb.jobs.api import JobAction
from frweb.searches import calibrations, selectors, serializers, services
from frweb.searches.models import Comparison, Search, SiteCalibration


class View(generics.GenericAPIView):
    def asked(self, serializer: type[Serializer]) -> dict[str, Any]:
        form = serializer(data=self.request.data, context=self.get_serializer_context())
        form.is_valid(raise_exception=True)
        return dict(form.validated_data)

    def answer(self, pk: UUID, code: int = status.HTTP_202_ACCEPTED) -> Response:
        return Response(self.get_serializer(self.get_queryset().get(pk=pk)).data, code)


@extend_schema(tags=["searches"])
class SearchView(View):
    token_scopes = scopes.SEARCH
    serializer_class: type[Serializer] = serializers.SearchSerializer

    def get_queryset(self) -> QuerySet[Search]:
        return selectors.searches(user_of(self.request))


@extend_schema_view(get=extend_schema(summary="List a case's searches, without their scores or people"))
class SearchList(WithinCase, SearchView, generics.ListAPIView):
    def get_queryset(self) -> QuerySet[Search]:
        return super().get_queryset().filter(case=self.case)

    @extend_schema(
        summary="Search a gallery for a face",
        request=serializers.NewSearchSerializer,
        responses={202: serializers.SearchSerializer},
    )
    def post(self, request: Request, pk: UUID) -> Response:
        require_examiner(user_of(request), self.case)
        search = services.start_search(user_of(request), **self.asked(serializers.NewSearchSerializer))
        return self.answer(search.pk)


@extend_schema(summary="Read a search: its stage, and then its candidates and recipe")
class SearchDetail(SearchView, generics.RetrieveAPIView):
    serializer_class = serializers.SearchInFullSerializer


@extend_schema(
    summary="Run a failed search again", request=None, responses={202: serializers.SearchSerializer}
)
class SearchRetry(JobAction, SearchView):
    service = staticmethod(services.retry)
    success_status = status.HTTP_202_ACCEPTED


@extend_schema(summary="Cancel a search that is queued or running", request=None)
class SearchCancel(JobAction, SearchView):
    service = staticmethod(services.cancel)


class SearchShowing(SearchView):
    serializer_class = serializers.SearchInFullSerializer

    @extend_schema(
        summary="Show the nearest people below the threshold. Reports disclose this",
        request=serializers.NewShowingSerializer,
    )
    def post(self, request: Request, pk: UUID) -> Response:
        search = self.get_object()
        services.show_nearest(
            user_of(request), search, **valid(serializers.NewShowingSerializer, request.data)
        )
        return self.answer(pk, status.HTTP_200_OK)


@extend_schema(tags=["searches"])
class CandidateReference(generics.GenericAPIView):
    token_scopes = scopes.SEARCH
    serializer_class = serializers.TakenReferenceSerializer

    @extend_schema(summary="Copy a candidate's photo into the case, to examine it", request=None)
    def post(self, request: Request, pk: UUID) -> Response:
        candidate = get_object_or_404(selectors.candidates(user_of(request)), pk=pk)
        return Response(self.get_serializer(services.take_reference(user_of(request), candidate)).data)


@extend_schema(tags=["comparisons"])
class ComparisonView(View):
    token_scopes = scopes.SEARCH
    serializer_class: type[Serializer] = serializers.ComparisonSerializer

    def get_queryset(self) -> QuerySet[Comparison]:
        return selectors.comparisons(user_of(self.request))


@extend_schema_view(get=extend_schema(summary="List a case's one-to-one comparisons, without their scores"))
class ComparisonList(WithinCase, ComparisonView, generics.ListAPIView):
    def get_queryset(self) -> QuerySet[Comparison]:
        return super().get_queryset().filter(case=self.case)

    @extend_schema(
        summary="Score a face against one other face, or a gallery's photo",
        request=serializers.NewComparisonSerializer,
        responses={202: serializers.ComparisonSerializer},
    )
    def post(self, request: Request, pk: UUID) -> Response:
        require_examiner(user_of(request), self.case)
        asked = self.asked(serializers.NewComparisonSerializer)
        other = asked.get("other_face") or asked["other_photo"]
        return self.answer(
            services.start_comparison(user_of(request), asked["face"], other, asked["basis"]).pk
        )


@extend_schema(summary="Read a comparison: its stage, and then its score and recipe")
class ComparisonDetail(ComparisonView, generics.RetrieveAPIView):
    serializer_class = serializers.ComparisonInFullSerializer


@extend_schema(
    summary="Run a failed comparison again",
    request=None,
    responses={202: serializers.ComparisonSerializer},
)
class ComparisonRetry(JobAction, ComparisonView):
    service = staticmethod(services.retry)
    success_status = status.HTTP_202_ACCEPTED


@extend_schema(summary="Cancel a comparison that is queued or running", request=None)
class ComparisonCancel(JobAction, ComparisonView):
    service = staticmethod(services.cancel)


class ComparisonReference(ComparisonView):
    serializer_class = serializers.TakenReferenceSerializer

    @extend_schema(
        summary="Copy the gallery's photo that was compared into the case, to examine it", request=None
    )
    def post(self, request: Request, pk: UUID) -> Response:
        return Response(self.get_serializer(services.take_compared(user_of(request), self.get_object())).data)


@extend_schema(tags=["calibrations"])
class CalibrationView(View):
    token_scopes = scopes.SITE
    serializer_class = serializers.CalibrationSerializer

    def initial(self, request: Request, *args: object, **kwargs: object) -> None:
        super().initial(request, *args, **kwargs)
        require_administrator(user_of(request))

    def get_queryset(self) -> QuerySet[SiteCalibration]:
        return calibrations.calibrations(user_of(self.request))


@extend_schema_view(get=extend_schema(summary="List the site's calibrations (administrators only)"))
class CalibrationList(CalibrationView, generics.ListAPIView):
    @extend_schema(
        summary="Measure error rates on a gallery of labelled photos",
        request=serializers.NewCalibrationSerializer,
        responses={202: serializers.CalibrationSerializer},
    )
    def post(self, request: Request) -> Response:
        row = calibrations.start(user_of(request), **self.asked(serializers.NewCalibrationSerializer))
        return self.answer(row.pk)


@extend_schema(summary="Read a calibration, with its curves")
class CalibrationDetail(CalibrationView, generics.RetrieveAPIView):
    pass


@extend_schema(summary="Cancel a calibration that is being measured", request=None)
class CalibrationCancel(JobAction, CalibrationView):
    service = staticmethod(calibrations.cancel)


@extend_schema(
    summary="Measure a failed calibration again",
    request=None,
    responses={202: serializers.CalibrationSerializer},
)
class CalibrationRetry(JobAction, CalibrationView):
    service = staticmethod(calibrations.retry)
    success_status = status.HTTP_202_ACCEPTED


class CalibrationInUse(CalibrationView):
    @extend_schema(
        summary="Choose the calibration of later searches",
        request=serializers.CalibrationChoiceSerializer,
        responses={204: None},
    )
    def put(self, request: Request) -> Response:
        calibrations.put_in_use(
            user_of(request), self.asked(serializers.CalibrationChoiceSerializer)["calibration"]
        )
        return Response(status=status.HTTP_204_NO_CONTENT)
